CREATE CONSTRAINT graphrec_list_count_key IF NOT EXISTS FOR (counted:ListCount) REQUIRE counted.key IS UNIQUE
