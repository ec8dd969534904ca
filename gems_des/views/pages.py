"""The application's pages, in the order of their tabs."""

from gems_des.views.emdar.console import CONSOLE
from gems_des.views.ground.page import MAP
from gems_des.views.page import Page
from gems_des.views.results.page import ANALYSIS
from gems_des.views.spectrum import SPECTRUM
from gems_des.views.why.page import WHY

PAGES: list[Page] = [MAP, CONSOLE, SPECTRUM, ANALYSIS, WHY]
