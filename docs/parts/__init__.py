"""The generated parts of the pages, as Markdown: one module for each kind of page."""
