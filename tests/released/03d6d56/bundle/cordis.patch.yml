# The plugin registers under the stock provider's id, so the `web` row needs no change.
- id: web-fetch-http
  disabled: true
- insert:
    - id: outfetch
      name: dsh-outfetch
      config: {}
