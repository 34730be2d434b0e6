name: vectorial
