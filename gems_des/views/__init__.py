"""HoloViews plots and Panel pages."""
