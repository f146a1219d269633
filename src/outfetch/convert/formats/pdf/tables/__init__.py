"""Tables. `ruled` and `aligned` find where one is, and `grid` works out its rows and columns."""
