"""The EMDAR drill, in which a student marks the tracks that are vessels and is scored."""

from gems_des.views.drill.station import drill_page

__all__ = ["drill_page"]
