title: What Cross-Validation Estimates
author: the cvcompanion contributors
exclude_patterns: [".*", _build, lab, exports, "**/__pycache__"]

# With an address here, each chapter links to its source, and to Colab and Binder.
# repository: {url: "https://github.com/OWNER/NAME", branch: main}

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
    html_show_copyright: false
    html_use_index: false
    html_domain_indices: false
    html_permalinks_icon: "#"
    html_theme: cvcompanion
    html_theme_options: {}
    copybutton_prompt_text: '>>> |\.\.\. '
    copybutton_prompt_is_regexp: true
    # Names that share a description stay on one line.
    napoleon_use_param: false
    napoleon_use_ivar: true
    napoleon_use_rtype: false
    mathjax3_config:
      options:
        enableMenu: false
      chtml:
        matchFontHeight: false
        scale: 1.04
