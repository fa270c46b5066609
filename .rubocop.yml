AllCops:
  TargetRubyVersion: 3.1
  NewCops: enable
  SuggestExtensions: false

Layout/LineLength:
  Max: 100

# A workload's first lines are its settings, and its strings are garbage on purpose.
Style/FrozenStringLiteralComment:
  Enabled: false

# Tests have small classes for the sake of their names, and one name that is not ASCII.
Style/Documentation:
  Enabled: false
Naming/AsciiIdentifiers:
  Enabled: false
