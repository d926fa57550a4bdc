# shellcheck shell=bash disable=SC2034
# Points psql and "${mysql[@]}" at the test servers.

# Passwords stay out of process arguments.
[[ $QUERENT_TEST_POSTGRES =~ //(.*):(.*)@(.*):(.*) ]]
export PGUSER=${BASH_REMATCH[1]} PGPASSWORD=${BASH_REMATCH[2]} PGHOST=${BASH_REMATCH[3]} \
    PGPORT=${BASH_REMATCH[4]} PGOPTIONS='-c client_min_messages=error'
[[ $QUERENT_TEST_MYSQL =~ //(.*):(.*)@(.*):(.*) ]]
export MYSQL_PWD=${BASH_REMATCH[2]}
mysql=(mariadb --no-defaults --default-character-set=utf8mb4 --user="${BASH_REMATCH[1]}"
    --host="${BASH_REMATCH[3]}" --port="${BASH_REMATCH[4]}")
