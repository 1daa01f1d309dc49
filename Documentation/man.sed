# Tidies lowdown's output: names are not hyphenated, examples are indented, and only a table's last
# column is stretched. The first line asks man for tbl.
1s/.*/'\\" t/
/^\.TH /a .nh\n.ad l
/^\.EX$/i .in +4n
/^\.EE$/a .in
/^\.TS$/i .LP
s/^tab(|) expand allbox;$/tab(|) allbox;/
/^l\( l\)*\.$/s/\.$/x./
