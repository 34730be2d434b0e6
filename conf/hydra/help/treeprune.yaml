defaults:
  - default
  - _self_

app_name: treeprune train
template: |
  Usage: treeprune train [-m] [KEY=VALUE ...]

  Train, test and write a run folder.

    treeprune train corpus=clwritten seeds=10
    treeprune train -m memory_size=200,250 head=binary,vectorial
    treeprune train --cfg job experiment=paper_clwritten

  Choose from these groups with GROUP=OPTION:

  $APP_CONFIG_GROUPS
  Change any of these keys with KEY=VALUE:

  $CONFIG
  --hydra-help lists Hydra's own flags.
