- id: memkit-validate
  name: Validate memory
  description: Keep secrets, injected instructions and damage out of .meowkit.
  entry: memkit validate --staged
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
