# The configuration that phiscope gives to tests that belong to no lit suite.

import os
import platform

import lit.formats

here = os.path.dirname(os.path.abspath(__file__))
with open(os.path.join(here, "settings.txt"), "rb") as settings:
    root, triple, targets, features, suffixes, quotes = os.fsdecode(settings.read()).split("\0")

config.name = "phiscope"
config.test_format = lit.formats.ShTest(execute_external=False)
config.suffixes = suffixes.split("/")
config.test_source_root = root
config.test_exec_root = os.path.join(here, "..", "output")

# What the lit.local.cfg files of LLVM's tests look at.
config.target_triple = config.host_triple = triple
config.targets = frozenset(targets.split())

config.available_features.update(features.split())
config.available_features.update(it.lower() + "-registered-target" for it in config.targets)
config.available_features.add("system-" + platform.system().lower())
if triple:
    config.available_features.update(["default_triple", "native", "target=" + triple])
if triple.startswith("x86_64") and "linux" in triple:
    config.available_features.add("x86_64-linux")

config.substitutions += [("%llc_dwarf", "llc"), ("%lli", "lli")]
if quotes:
    # These come before lit's own, which then fill in the paths between the quotes.
    config.substitutions += [(r'(?<!")%' + it, '"%' + it[0] + '"') for it in (r"s\b", r"S\b", r"p\b", "t")]
