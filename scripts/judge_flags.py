#!/usr/bin/env python3
"""Runs the judge on a sample of modules once for each flag that spirv-opt's callers use, and lists what it finds.

Three things are excused where spirv-opt fares no better: a refusal, a later version of SPIR-V that a feature needs, and
another result, as when an index that was out of range is clamped.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

KEEP_BEHAVIOUR = """
    --legalize-hlsl --strip-debug --strip-reflect --strip-nonsemantic --compact-ids --eliminate-dead-code-aggressive
    --set-spec-const-default-value=0:1 --freeze-spec-const --fold-spec-const-op-composite
    --inline-entry-points-exhaustive --eliminate-dead-functions --eliminate-dead-branches --scalar-replacement
    --convert-local-access-chains --eliminate-local-single-block --eliminate-local-single-store
    --simplify-instructions --vector-dce --eliminate-dead-inserts --if-conversion --redundancy-elimination
    --wrap-opkill --merge-return --private-to-local --eliminate-local-multi-store --ssa-rewrite --ccp --loop-unroll
    --combine-access-chains --copy-propagate-arrays --merge-blocks --reduce-load-size --cfg-cleanup
    --eliminate-dead-const --trim-capabilities --spread-volatile-semantics --fix-opextinst-opcodes
    --replace-desc-array-access-using-var-index --fix-func-call-param --upgrade-memory-model --canonicalize-ids
    --remove-dont-inline --flatten-decorations --graphics-robust-access --remove-unused-interface-variables
    --eliminate-dead-variables --eliminate-dead-members --fix-storage-class --interpolate-fixup""".split()
CHANGE_BINDINGS_OR_PRECISION = """
    --descriptor-array-scalar-replacement --descriptor-composite-scalar-replacement --convert-to-sampled-image=0:0
    --convert-relaxed-to-half --split-combined-image-sampler --resolve-binding-conflicts
    --legalize-multidim-array""".split()


def is_excused(row: dict[str, Any]) -> bool:
    is_refused = row.get("failure", "").startswith("exit 1")
    is_raised = "binary version" in row.get("invalid", "")
    return ("peer_problem" in row and (is_refused or is_raised)) or row.get("run", {}).get("peer_verdict") == "differs"


def finding(row: dict[str, Any]) -> str | None:
    if is_excused(row):
        return None
    if row.get("run", {}).get("verdict") == "differs":
        return str(row["run"])
    return str(row.get("failure") or row.get("invalid") or row.get("interface") or "") or None


def judge(args: argparse.Namespace, flag: str) -> bool:
    checks = "valid" if flag in CHANGE_BINDINGS_OR_PRECISION else "valid,interface,run"
    with tempfile.NamedTemporaryFile(suffix=".json") as report:
        subprocess.run([args.judge, "--optimizer", args.hone, f"--flags={flag}", f"--checks={checks}",
                        f"--sample={args.sample}", f"--jobs={args.jobs}", f"--json={report.name}", args.modules],
                       stdout=subprocess.DEVNULL, check=False)
        rows = json.loads(Path(report.name).read_text(encoding="utf-8"))["modules"]
    findings = [f"  {row['name']}: {found}" for row in rows if (found := finding(row))]
    same = sum(row.get("run", {}).get("verdict") == "same" for row in rows)
    excused = sum(map(is_excused, rows))
    print(f"{flag}: {len(findings)} findings in {len(rows)}; {same} ran the same, {excused} excused",
          *findings, sep="\n", flush=True)
    return not findings


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hone", default="build/hone")
    parser.add_argument("--judge", default="../shared/judge/score")
    parser.add_argument("--modules", default="../shared/corpus")
    parser.add_argument("--sample", type=int, default=200)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--flag", action="append", help="try only this one, as in --flag=--ccp")
    args = parser.parse_args()
    verdicts = [judge(args, flag) for flag in args.flag or KEEP_BEHAVIOUR + CHANGE_BINDINGS_OR_PRECISION]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
