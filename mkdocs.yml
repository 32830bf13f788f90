site_name: Touchline
site_description: Reinforcement-learning environments for four football tabletop games
site_dir: build/site
use_directory_urls: false  # so that the built pages also open from the disk
strict: true
hooks: [docs/root_pages.py]
exclude_docs: |
  *.py
  __pycache__/

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false  # a web font would need the network
  icon: {logo: material/soccer}
  palette: {primary: green, accent: green}
  features: [content.code.copy, navigation.footer, navigation.sections]

extra_css: [site.css]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 3}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_section_style: list
            docstring_options: {returns_multiple_items: false, returns_named_value: false}
            heading_level: 3
            merge_init_into_class: true
            show_bases: false
            show_labels: false
            show_attribute_values: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false
            group_by_category: false
            members_order: source

nav:
  - Home: index.md
  - Tutorial: tutorial.md
  - How-to guides:
      - guides/environments.md
      - guides/starts.md
      - guides/agents.md
      - guides/single_seat.md
      - guides/entities.md
      - guides/training.md
      - guides/own_method.md
      - guides/experiments.md
      - guides/search.md
      - guides/tournaments.md
      - guides/league.md
      - guides/competitions.md
      - guides/data.md
      - guides/analysis.md
      - guides/language_models.md
      - guides/play.md
      - guides/openspiel.md
      - guides/frameworks.md
      - guides/recipes.md
      - guides/new_game.md
  - The games:
      - games/card_battler.md
      - games/champion.md
      - games/booked.md
      - games/fito_football.md
  - Reference:
      - reference/api.md
      - reference/settings.md
      - reference/results.md
      - reference/speed.md
      - reference/statistics.md
      - reference/physics.md
      - reference/protocol.md
      - reference/formats.md
      - reference/limits.md
      - reference/architecture.md
  - Changelog: changelog.md
  - Contributing: contributing.md
