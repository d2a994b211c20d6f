site_name: Paretoid
theme:
  name: readthedocs
  highlightjs: false
exclude_docs: "*.py"
validation:
  anchors: warn
  omitted_files: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            heading_level: 3
            inherited_members: true
nav:
  - index.md
  - Guides:
      - deciding.md
      - integrations.md
      - scoring.md
      - large-archives.md
      - clustering.md
      - after-the-fit.md
      - saving.md
      - pictures.md
  - Reference:
      - selecting.md
      - command-line.md
      - files.md
      - methods.md
      - model-format.md
      - reference.md
  - The papers:
      - fmfcmdm.md
      - baselines.md
      - studies/selection.md
      - studies/clustering.md
  - Figures:
      - figures/selection.md
      - figures/regret.md
      - figures/hypervolume.md
      - figures/indicators.md
      - figures/scoring.md
      - figures/pareto_filter.md
      - figures/large-archives.md
      - figures/clustering.md
      - figures/fmfcmdm.md
      - figures/baselines.md
      - figures/command_line.md
      - figures/reports.md
  - architecture.md
