badflow 1
# A tag matching SRQ whose creation fails at any step leaves nothing behind, and the next one works.
needs tag_matching, model
vary what = command, alloc
vary nth = 1..12
omit what=command nth=8|9|10|11|12

domain = alloc_pd
queue = create_cq via=ex
choose fail_$what=$nth
create_srq pd=domain cq=queue max_tags=4
choose fail_$what=0
second = create_srq pd=domain cq=queue max_tags=4
sync = sync_tags second
settle
expect sync status=success
