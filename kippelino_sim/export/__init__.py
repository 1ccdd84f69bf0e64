"""Writing what is shared or printed: films, models, pages and sheets."""
