// Rank the book's passages against a query, and show where each one matches.
(() => {
  const WORD = /[\p{L}\p{N}]+/gu;
  const FILLERS = new Set("a an and do doe how i in is my of the to what why".split(" "));
  const [MOST_RESULTS, SNIPPET_LENGTH] = [30, 220];

  const stem = (word) =>
    word
      .normalize("NFKD")
      .replace(/\p{M}/gu, "")
      .toLowerCase()
      .replace(/is(?=ation|e$|ed$)/, "iz")
      .replace(/(?<=ss)es$|(?<=..[^s])s$/, "");
  const stems = (text) => (text.match(WORD) ?? []).map(stem);
  const phrase = (words) => ` ${words.join(" ")} `;
  const matches = (word, wanted) => (wanted.length > 3 ? word.startsWith(wanted) : word === wanted);

  // A claim's title is a whole sentence, so it counts as text and not as a heading.
  const isClaim = ({ address }) => address.includes("#claim-");
  const passages = window.cvcPassages.map((passage) => ({
    ...passage,
    words: stems(isClaim(passage) ? `${passage.title} ${passage.text}` : passage.text),
    heading: isClaim(passage) ? [] : stems(passage.title),
    names: passage.title.split(/[,()]/).map((name) => phrase(stems(name))),
    isCode: passage.address.includes("#cvcompanion."),
    isChapter: passage.address.startsWith("notebooks/"),
  }));

  // BM25 on the text, with more for words that stand together or in the heading.
  function score(passage, query, wanted, rarity) {
    const length = 0.5 + passage.words.length / 400;
    let total = 0;
    for (const [index, word] of wanted.entries()) {
      const count = passage.words.filter((each) => matches(each, word)).length;
      const isInHeading = passage.heading.some((each) => matches(each, word));
      if (!count && !isInHeading) return 0;
      total += rarity[index] * (count / (count + length) + isInHeading);
    }
    const whole = phrase(stems(query));
    if (phrase(passage.words).includes(whole)) total *= 1.5;
    if (phrase(passage.heading).includes(whole)) total *= 1.5;
    if (passage.isCode) return passage.title === query ? 1000 : total / 2;
    if (isClaim(passage)) return total / 2; // it only repeats a chapter
    if (passage.names.includes(whole)) total *= passage.address.includes("#term-") ? 8 : 4;
    return passage.isChapter ? total * 1.3 : total;
  }

  function add(parent, tag, text = "") {
    return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text }));
  }

  // From the start of the sentence that has the most of the wanted words.
  function addSnippet(parent, text, wanted) {
    const isWanted = (word) => wanted.some((each) => matches(stem(word), each));
    const sentences = text.split(/(?<=[.?!]) (?=\p{Lu})/u);
    const counts = sentences.map((each) => new Set(stems(each).filter(isWanted)).size);
    const start = text.length > SNIPPET_LENGTH ? counts.indexOf(Math.max(...counts)) : 0;
    const rest = sentences.slice(start).join(" ");
    const end = rest.indexOf(" ", SNIPPET_LENGTH);
    const snippet = end < 0 ? rest : `${rest.slice(0, end)} …`;
    for (const piece of snippet.split(/([\p{L}\p{N}]+)/u)) {
      if (isWanted(piece)) add(parent, "mark", piece);
      else parent.append(piece);
    }
  }

  function search(query) {
    const telling = stems(query).filter((word) => !FILLERS.has(word));
    const wanted = telling.length ? telling : stems(query);
    const rarity = wanted.map((word) => {
      const holders = passages.filter(({ words }) => words.some((each) => matches(each, word)));
      return Math.log(1 + passages.length / (1 + holders.length));
    });
    const found = passages
      .map((passage) => [score(passage, query, wanted, rarity), passage])
      .filter(([points]) => points > 0)
      .sort(([a], [b]) => b - a);

    const list = document.getElementById("results");
    list.replaceChildren();
    for (const [, { address, page, title, text }] of found.slice(0, MOST_RESULTS)) {
      const item = add(list, "li");
      if (page !== title) add(item, "small", page);
      add(item, "a", title).href = address;
      addSnippet(add(item, "p"), text, wanted);
    }
    const tally = found.length > MOST_RESULTS ? `The best ${MOST_RESULTS} of ` : "";
    document.getElementById("count").textContent = found.length
      ? `${tally}${found.length} ${found.length > 1 ? "places" : "place"}`
      : query && "No passage has all of those words. Try fewer.";
  }

  const input = document.getElementById("query");
  input.value = new URLSearchParams(location.search).get("q") ?? "";
  input.addEventListener("input", () => {
    history.replaceState(null, "", `?${new URLSearchParams({ q: input.value })}`);
    search(input.value.trim());
  });
  input.focus();
  search(input.value.trim());
})();
