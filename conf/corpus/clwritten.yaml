# Clarke and Lapata's written news.
name: clwritten
skip_unaligned: false  # leave out rows whose compression is not a deletion
