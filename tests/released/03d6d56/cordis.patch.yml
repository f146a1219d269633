- id: outfetch
  config:
    userAgent: harbour/1.0
    timeoutMs: 20000
    blockHosts: ["*.example.net"]
    secret_headers: [{host: example.com, header: Authorization, env: WIKI_TOKEN}]
    model: small
- id: llm-deepseek
  config:
    models: [{id: deepseek-v4-flash, inputModalities: [text, image]}, {id: small}]
