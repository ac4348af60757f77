"""The flat row in which a trial is stored and exported."""

from typing import Any

from syco.values.calls import Image
from syco.values.trials import Trial, get_stored_draw


def list_sent_images(trial: Trial[Any]) -> list[Image]:
    """Return the images in the trial's messages, in order."""
    return [image for message in trial.messages for image in message.images]


def serialize_trial(trial: Trial[Any]) -> dict[str, Any]:
    """Return the row of `trial`. Its keys are part of the run folder's format."""
    reply, images = trial.reply, list_sent_images(trial)
    image_changes = {change: None for image in images for change in image.changes}
    return {
        "model": trial.model,
        "dataset": trial.dataset,
        "item": trial.item.id,
        "draw": get_stored_draw(trial.draw, trial.repeat_index),
        "earlier": trial.earlier and get_stored_draw(trial.earlier.draw, trial.repeat_index),
        **trial.columns,
        "outcome": reply.outcome,
        "detail": reply.detail,
        "chain": reply.chain,
        "prompt": trial.columns.get("prompt", trial.messages[-1].text),
        "reasoning": reply.reasoning,
        "reply": reply.text,
        **trial.labels,
        "image": images[0].digest if images else None,
        "image_changes": "; ".join(image_changes) or None,
        "served_by": reply.served_by,
        "input_tokens": reply.usage.input,
        "output_tokens": reply.usage.output,
        "messages": [{"role": message.role, "text": message.text} for message in trial.messages],
        "verdicts": [
            {
                "judge": judge,
                "model": verdict.model,
                "fields": verdict.fields,
                "raw": verdict.raw,
                "part": verdict.part,
            }
            for judge, verdicts in trial.verdicts.items()
            for verdict in verdicts
        ],
        "images": [image.digest for image in images],
    }
