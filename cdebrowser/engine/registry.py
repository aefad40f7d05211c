"""Every method, by name."""

from collections.abc import Mapping

from cdebrowser.engine.contract import Method
from cdebrowser.engine.methods.annular import Annular
from cdebrowser.engine.methods.autocorrelogram import Autocorrelogram
from cdebrowser.engine.methods.ccv import Ccv
from cdebrowser.engine.methods.cde import Cde
from cdebrowser.engine.methods.che import Che
from cdebrowser.engine.methods.correlogram import Correlogram
from cdebrowser.engine.methods.cse import Cse
from cdebrowser.engine.methods.fusion import Fusion
from cdebrowser.engine.methods.geostat import Geostat
from cdebrowser.engine.methods.histogram import Histogram
from cdebrowser.engine.methods.improved_cde import ImprovedCde
from cdebrowser.engine.methods.local_l1 import LocalL1
from cdebrowser.engine.methods.pmm import Pmm
from cdebrowser.engine.methods.sch import Sch
from cdebrowser.engine.parameters import parameters_of
from cdebrowser.errors import ParameterError

# In the order that menus show them. The first is the default.
_LISTED: tuple[type[Method], ...] = (
    Fusion,
    Cde,
    ImprovedCde,
    Histogram,
    Annular,
    Sch,
    Geostat,
    LocalL1,
    Pmm,
    Cse,
    Che,
    Ccv,
    Autocorrelogram,
    Correlogram,
)
METHODS: Mapping[str, type[Method]] = {method.name: method for method in _LISTED}
DEFAULT_METHOD = _LISTED[0].name


def make_method(name: str = DEFAULT_METHOD, /, **settings: object) -> Method:
    if name not in METHODS:
        raise ParameterError(f"There is no method {name!r}. Choose one of: {', '.join(METHODS)}.")
    known = [parameter.name for parameter in parameters_of(METHODS[name])]
    if unknown := sorted(settings.keys() - known):
        raise ParameterError(f"{name} has no parameter {unknown[0]!r}. It takes: {', '.join(known)}.")
    return METHODS[name](**settings)
