MATCH (counted:ListCount)
RETURN counted.key AS key, counted.placement AS placement, counted.split AS split,
  counted.place AS place, counted.variant AS variant, counted.share AS share,
  counted.lists AS lists, counted.first AS first, counted.last AS last
