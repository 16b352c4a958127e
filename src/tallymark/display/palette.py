"""The colours of plots, pages and workbooks."""

# Okabe and Ito's colour-blind-safe palette without its faint yellow, then four of Paul Tol's.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#332288", "#882255", "#999933", "#555555")
INK, GREY, FAINT = "#1f2937", "#6b7280", "#e5e7eb"
