"""What the HTML reports share: their style, their plots and how they are rendered."""
