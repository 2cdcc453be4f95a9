"""`cellocate serve`: a web page and a JSON API over loaded models. Needs the `web` extra."""
