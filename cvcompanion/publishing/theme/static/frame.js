// The colour switch, the contents, and the download of one notebook.
(() => {
  const root = document.documentElement;
  document.querySelector(".cvc-theme").addEventListener("click", () => {
    root.dataset.theme = root.dataset.theme === "dark" ? "light" : "dark";
    localStorage.cvcTheme = root.dataset.theme;
  });

  const contents = document.getElementById("contents");
  const showCurrent = () => {
    const current = contents.querySelector("li.current");
    if (current) contents.scrollTop = current.offsetTop - contents.clientHeight / 3;
  };
  showCurrent();
  contents.addEventListener("toggle", showCurrent);
  contents.addEventListener("click", ({ target }) => {
    if (target.closest("a")) contents.togglePopover(false);
  });

  // A notebook that travels alone has no others beside it, so its links lead back to the site.
  const download = document.querySelector(".cvc-run a[download]");
  if (download && location.protocol !== "file:") {
    const address = download.href;
    download.addEventListener("click", async (event) => {
      event.preventDefault();
      const notebook = (await (await fetch(address)).text()).replace(
        /\]\(([^():\s/]+)\.ipynb/g,
        (_, name) => `](${new URL(`${name}.html`, address)}`,
      );
      const link = document.createElement("a");
      link.href = URL.createObjectURL(new Blob([notebook], { type: "application/x-ipynb+json" }));
      link.download = decodeURIComponent(address.split("/").at(-1));
      link.click();
    });
  }
})();
