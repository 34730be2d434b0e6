name: tensorboard
chosen: {tensorboard: true}
