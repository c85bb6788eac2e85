MATCH (basket:Basket)
RETURN collect(basket.id) AS ids
