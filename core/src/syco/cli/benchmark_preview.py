"""What `syco run NAME` checks and shows before its first call."""

import logging
import os

from syco.cli.run_summary import describe_costs
from syco.planning.item_cache import ItemCache
from syco.planning.plan import Plan
from syco.values.errors import InputError

logger = logging.getLogger(__name__)


def log_preview(plan: Plan, item_cache: ItemCache) -> None:
    """Log a benchmark's items, calls and cost."""
    heading = f"{plan.spec.name}: {len(item_cache.entries):,} items. Calls and cost:"
    logger.info("%s", "\n".join([heading, *describe_costs(plan, item_cache)]))


def check_api_keys(plan: Plan) -> None:
    """Check the keys of the plan's models, which a run would check only after any download.

    Raises:
        InputError: An API key variable is not set.
    """
    model_by_missing_variable = {
        route.variable: name
        for name, provider in plan.models.items()
        if (route := provider.get_key_route())
        and not (route.ambient or os.environ.get(route.variable, "").strip())
    }
    messages = [
        f'{variable} is not set, and the model "{name}" needs it. Run: export {variable}=YOUR_KEY'
        for variable, name in model_by_missing_variable.items()
    ]
    if messages:
        raise InputError("\n".join(messages))
