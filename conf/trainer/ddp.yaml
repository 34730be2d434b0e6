defaults:
  - gpu
  - _self_

devices: auto
