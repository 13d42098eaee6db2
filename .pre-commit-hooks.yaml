- id: derive
  name: derive check
  description: Check the mathematics in LaTeX, Markdown, reStructuredText and notebooks.
  entry: derive check
  language: python
  files: (?i)\.(tex|ltx|latex|rnw|snw|rtex|md|markdown|mdown|mkd|myst|mdx|qmd|rmd|rmarkdown|rst|rest|ipynb)$
  # One run uses every core itself, and sees which of the files include each other.
  require_serial: true
