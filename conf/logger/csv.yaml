name: csv
chosen: {csv: true}
