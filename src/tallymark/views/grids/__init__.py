"""Tables of plain text, built once and drawn by the screen, the page and Markdown alike."""
