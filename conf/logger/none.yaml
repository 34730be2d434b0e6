name: none
chosen: {none: true}
