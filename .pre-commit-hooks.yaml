# These run the `phiscope` on PATH. pre-commit's `rust` language cannot install from a workspace.
- id: phiscope-check
  name: phiscope check
  description: Check LLVM IR
  entry: phiscope check --allow-no-files
  language: system
  files: \.ll$
  require_serial: true
- id: phiscope-fmt
  name: phiscope fmt
  description: Format LLVM IR
  entry: phiscope fmt --allow-no-files
  language: system
  files: \.ll$
  require_serial: true
