"""From one upload to one grade."""
