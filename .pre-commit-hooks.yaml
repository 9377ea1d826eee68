- id: mindlog-lint
  name: mindlog lint
  description: Find strings that give an agent a gender, name, age, nationality, kinship, body or servility.
  entry: mindlog lint
  language: python
  files: (?i)\.(py[iw]?|[cm]?[jt]s|[jt]sx|go|ya?ml|toml|json[cl]?|ndjson|md[xc]?|markdown|j2|jinja2?|njk|te?xt|rst|prompty?|tm?pl|hbs|mustache)$
  require_serial: true
