# Made-up news sentences with model-labelled trees and compressions. Packaged.
name: demo
skip_unaligned: false  # leave out rows whose compression is not a deletion
