badflow 1
# A CQ of no entries makes libefa shift by 64 bits. Only UBSan shows it.
needs efa
create_cq via=ex cqe=0
