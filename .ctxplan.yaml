lint:
  # The demo project has faults on purpose.
  ignore: [testdata/]
