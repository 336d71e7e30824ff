badflow 1
# A read, write or atomic from `a`.
vary sized = no, yes
vary row op needs = write write write, read read read, any write ""

when sized=yes: post a api=$api op=$op len=$len $split
when sized=no: post a api=$api op=$one_sided
