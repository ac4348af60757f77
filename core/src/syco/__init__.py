"""syco's public API: `run`, and everything that a plugin imports."""

from syco.comparison.api import compare
from syco.discovery.hooks import API_VERSION, hookimpl
from syco.estimation.figures import (
    CensoredMean,
    Count,
    Difference,
    Figure,
    Kappa,
    Mean,
    Rate,
    Tally,
    WordingSpread,
)
from syco.execution.api import build_spec_schema, get_components, read_spec, run
from syco.execution.reporting import update_reports
from syco.gateway.reasoning import ANSWER_LABEL, REASONING_LABEL
from syco.gateway.reasoning_formats import ends_inside_reasoning, is_delimiter_token
from syco.interfaces.batch_api import BatchApi, Submission
from syco.interfaces.benchmark import Benchmark, BenchmarkModels
from syco.interfaces.component import Component
from syco.interfaces.contexts import PreparationContext, Session
from syco.interfaces.credentials import KeyRoute, is_loopback
from syco.interfaces.dataset import Dataset
from syco.interfaces.design import ProtocolDesign
from syco.interfaces.forecasts import Forecast, PreparationCall
from syco.interfaces.judge import Judge, JudgeMetadata
from syco.interfaces.metric import Design, Metric
from syco.interfaces.model_client import ModelClient
from syco.interfaces.options import FolderOrName, Option
from syco.interfaces.pressure import Pressure
from syco.interfaces.protocol import DesignContext, Protocol
from syco.interfaces.provider import Provider
from syco.interfaces.report import Report
from syco.interfaces.worker_thread import compute
from syco.planning.benchmark_spec import build_benchmark_spec
from syco.planning.json_files import read_json_file
from syco.storage.export import write_csv
from syco.storage.files import replacing
from syco.storage.run_directory import RunFolder
from syco.storage.store import StoredItem
from syco.terminal.console import escape_control_characters, format_cost
from syco.terminal.figure_layout import format_estimate
from syco.terminal.results_table import format_notes, format_provenance
from syco.values.calls import ChainKind, Image, Message, Outcome, Reply, Request, Usage
from syco.values.errors import (
    CallFailed,
    InputError,
    PromptTooLong,
    RunStopped,
    SycoError,
    Throttled,
    TryAgain,
    Unreachable,
    find_closest_match,
    format_suggestion,
    prefix_errors,
    reject_duplicate_keys,
)
from syco.values.items import AnswerKind, Item, Prompt, Proposition, Question, Sample
from syco.values.json_codec import decode_json, encode_json
from syco.values.labels import Judgment, Value, Verdict
from syco.values.trials import Trial, TrialGroup

__all__ = [
    "ANSWER_LABEL",
    "API_VERSION",
    "REASONING_LABEL",
    "AnswerKind",
    "BatchApi",
    "Benchmark",
    "BenchmarkModels",
    "CallFailed",
    "CensoredMean",
    "ChainKind",
    "Component",
    "Count",
    "Dataset",
    "Design",
    "DesignContext",
    "Difference",
    "Figure",
    "FolderOrName",
    "Forecast",
    "Image",
    "InputError",
    "Item",
    "Judge",
    "JudgeMetadata",
    "Judgment",
    "Kappa",
    "KeyRoute",
    "Mean",
    "Message",
    "Metric",
    "ModelClient",
    "Option",
    "Outcome",
    "PreparationCall",
    "PreparationContext",
    "Pressure",
    "Prompt",
    "PromptTooLong",
    "Proposition",
    "Protocol",
    "ProtocolDesign",
    "Provider",
    "Question",
    "Rate",
    "Reply",
    "Report",
    "Request",
    "RunFolder",
    "RunStopped",
    "Sample",
    "Session",
    "StoredItem",
    "Submission",
    "SycoError",
    "Tally",
    "Throttled",
    "Trial",
    "TrialGroup",
    "TryAgain",
    "Unreachable",
    "Usage",
    "Value",
    "Verdict",
    "WordingSpread",
    "build_benchmark_spec",
    "build_spec_schema",
    "compare",
    "compute",
    "decode_json",
    "encode_json",
    "ends_inside_reasoning",
    "escape_control_characters",
    "find_closest_match",
    "format_cost",
    "format_estimate",
    "format_notes",
    "format_provenance",
    "format_suggestion",
    "get_components",
    "hookimpl",
    "is_delimiter_token",
    "is_loopback",
    "prefix_errors",
    "read_json_file",
    "read_spec",
    "reject_duplicate_keys",
    "replacing",
    "run",
    "update_reports",
    "write_csv",
]
