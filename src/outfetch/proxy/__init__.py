"""Which proxy carries a URL: settings, the environment, the system, bypass lists and PAC scripts."""
