"""The feature set `entities`, which is built from any game's declaration and knows no rule."""
