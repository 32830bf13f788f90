"""Card Battler: an attack-and-defence card duel for two players, or two against two."""
