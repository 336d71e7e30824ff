badflow 1
# Any one request from `a`.
vary part weight needs = message 2 "", one_sided 1 read

include $part
