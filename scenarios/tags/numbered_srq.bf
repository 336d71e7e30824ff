badflow 1
# A tag list works as well where CQEs name their SRQ by its number.
needs tag_matching, virtual
vary version = no, yes

choose cqe_version_0=$version
open_device
shared = create_srq max_tags=2
a, b = pair srq=shared
found = add_tag shared tag=1
spare = add_tag shared tag=2
remove_tag spare
sync_tags shared
settle
post a tmh=eager tag=1
settle
expect found status=success opcode=tm_recv
