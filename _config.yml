title: What Cross-Validation Estimates
author: the cvcompanion contributors
exclude_patterns: [".*", _build, lab, exports, "**/__pycache__"]

execute:
  # The extension below runs the chapters through papermill.
  execute_notebooks: "off"

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath]

html:
  favicon: book/_static/favicon.svg

latex:
  use_jupyterbook_latex: false

sphinx:
  extra_extensions:
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
    - cvcompanion.publishing.extension
  config:
    autodoc_typehints: none
    autodoc_member_order: bysource
    myst_heading_anchors: 3
    # The sources hold the solutions; each chapter links to its own notebook instead.
    html_copy_source: false
    html_context:
      default_mode: auto
    html_show_copyright: false
    html_use_index: false
    html_domain_indices: false
    mathjax3_config:
      options:
        enableMenu: false
    html_theme_options:
      home_page_in_toc: true
      navbar_persistent: []
      search_bar_text: Search this book
      use_download_button: false
      use_fullscreen_button: false
      pygments_light_style: github-light-high-contrast
      pygments_dark_style: github-dark-high-contrast
      extra_footer: Text under CC BY 4.0, code under the MIT licence.
