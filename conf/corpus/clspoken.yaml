# Clarke and Lapata's broadcast news. Choose annotator=1, 2 or 3.
name: clspoken
skip_unaligned: false  # leave out rows whose compression is not a deletion
