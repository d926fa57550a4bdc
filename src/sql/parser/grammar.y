/* grammar.y: the queries of all dialects, and nothing else. Bison turns this file into C.
 *
 * Dialects differ in which terminal a word or operator becomes (terminals.c), not in their rules.
 * A terminal such as LIKE or JOIN brings a node with its kind, text and flags; rules add children.
 */
%code requires {
#include "sql/parser/parser.h"
}

%code {
#define YYLLOC_DEFAULT(current, parts, count)                                                  \
    (parser->span = (current) =                                                                \
         (qr_span){(count) ? YYRHSLOC(parts, 1).start : YYRHSLOC(parts, 0).end,                \
                   YYRHSLOC(parts, count).end})
#define YYMALLOC(bytes) qr_alloc(parser->arena, bytes, 1)
#define YYFREE(stack) ((void)(stack))
#define YYMAXDEPTH (20 * QR_MAX_DEPTH)

#define NODE(kind, text, ...) \
    qr_build(parser, QR_NODE(parser->arena, QR_NODE_##kind, text, __VA_ARGS__))
#define EMPTY(kind) qr_build(parser, qr_node_make(parser->arena, QR_NODE_##kind, NULL))
#define FILL(node, ...)                                      \
    qr_build_fill(parser, node, (qr_node *[]){__VA_ARGS__}, \
                  sizeof((qr_node *[]){__VA_ARGS__}) / sizeof(qr_node *))
#define APPEND(list, item) qr_build_append(parser, list, item)
#define FLAGS(node) ((node) ? (node)->flags : 0)

static qr_node *flagged(qr_node *node, uint32_t flags)
{
    node->flags |= flags;
    return node;
}

/* Gives a LIST another kind. */
static qr_node *retyped(qr_parser *parser, qr_node *list, qr_node_kind kind, const char *text)
{
    list->kind = kind;
    list->text = text;
    return qr_build(parser, list);
}

static void qr_grammar_error(qr_span *where, qr_parser *parser, const char *message)
{
    if (qr_equal(message, "syntax error"))
        qr_parser_refuse(parser);
    else
        qr_parser_fail_depth(parser, *where);
}
}

%define api.prefix {qr_grammar_}
%define api.token.prefix {T_}
%define api.pure full
%define api.value.type {qr_node *}
%define api.location.type {qr_span}
%locations
%param {qr_parser *parser}
%expect 0

%token END_OF_TEXT 0
%token GOAL_QUERY GOAL_EXPRESSION RESERVED
%token NAME STRING NUMBER CONSTANT PARAMETER STAR
%token WITH AS SELECT DISTINCT DISTINCT_ON ALL FROM WHERE GROUP_BY GROUPS WITH_ROLLUP HAVING WINDOW
%token QUALIFY VALUES ORDER_BY DIRECTION NULLS LIMIT OFFSET FETCH ROWS ROWS_ONLY EXCLUDE REPLACE
%token JOIN ON USING LATERAL ORDINALITY
%token CASE WHEN THEN ELSE END CAST CONVERT TYPED TYPE_NAME EXISTS QUANTIFIER ARRAY ROW INTERVAL
%token INTERVAL_TEXT BETWEEN_AND KEY SEPARATOR ARROW LAMBDA LAMBDA_ARROW
%token WITHIN_GROUP FILTER OVER PARTITION_BY FRAME FRAME_BETWEEN BOUND EDGE EXCLUSION

%left UNION
%left INTERSECT
%left OR
%left XOR
%left AND
%precedence NOT
%left IS IS_VALUE
%left EQUAL FLAT_IN FLAT_LIKE FLAT_BETWEEN
%left LESS
%precedence HIGH_BOUND
%nonassoc IN LIKE BETWEEN
%precedence ESCAPE
%left OTHER LOOSE_SIGN
%left BIT_AND
%left SHIFT
%left ADD
%left MULTIPLY
%left POWER
%left ZONE
%precedence COLLATE
%precedence SIGN
%precedence DOUBLE_COLON
%precedence SHORTEST
%precedence '[' '(' ')' '.' UNIT TYPE_SUFFIX CHARSET NULL_TREATMENT

%%

goal
    : GOAL_QUERY query semicolons { parser->result = $2; (void)yynerrs; }
    | GOAL_EXPRESSION expr        { parser->result = $2; }
    ;
semicolons: %empty | semicolons ';' ;

/* Queries. */

query: bare_query | subquery ;
subquery
    : '(' bare_query ')' { $$ = $2; }
    | '(' subquery ')'   { $$ = $2; }
    ;
bare_query
    : body          { $$ = qr_build_query(parser, NULL, $1, NULL); }
    | arm tail      { $$ = qr_build_query(parser, NULL, $1, $2); }
    | with arm      { $$ = qr_build_query(parser, $1, $2, NULL); }
    | with arm tail { $$ = qr_build_query(parser, $1, $2, $3); }
    ;
arm: body | subquery { $$ = qr_build_arm($1); } ;
body
    : select
    | VALUES rows       { $$ = retyped(parser, $2, QR_NODE_VALUES, NULL); }
    | arm UNION arm     { $$ = qr_build_chain(parser, $2, $1, $3); }
    | arm INTERSECT arm { $$ = qr_build_chain(parser, $2, $1, $3); }
    ;
rows: row { $$ = APPEND(NULL, $1); } | rows ',' row { $$ = APPEND($1, $3); } ;
row: '(' exprs ')' { $$ = retyped(parser, $2, QR_NODE_ROW, NULL); } | spelled_row ;

with: WITH cte { $$ = APPEND($1, $2); } | with ',' cte { $$ = APPEND($1, $3); } ;
cte: NAME columns AS subquery { $$ = flagged(NODE(CTE, $1->text, $2, $4), $3->flags); } ;
columns: %empty { $$ = NULL; } | '(' names ')' { $$ = $2; } ;
names: NAME { $$ = APPEND(NULL, $1); } | names ',' NAME { $$ = APPEND($1, $3); } ;

tail
    : order        { $$ = NODE(QUERY, NULL, NULL, NULL, $1); }
    | order limits { $$ = $2; QR_CHILD($$, QR_QUERY_ORDER) = $1; }
    | limits
    ;
limits
    : limit
    | limit offset        { QR_CHILD($$, QR_QUERY_OFFSET) = $2; }
    | offset limit        { $$ = $2; QR_CHILD($$, QR_QUERY_OFFSET) = $1; }
    | offset              { $$ = NODE(QUERY, NULL, NULL, NULL, NULL, NULL, $1); }
    | LIMIT expr ',' expr { $$ = NODE(QUERY, NULL, NULL, NULL, NULL, $4, $2); }
    ;
limit
    : LIMIT expr                  { $$ = NODE(QUERY, NULL, NULL, NULL, NULL, $2); }
    | LIMIT ALL                   { $$ = EMPTY(QUERY); }
    | FETCH fetch_count ROWS_ONLY
      { $$ = flagged(NODE(QUERY, NULL, NULL, NULL, NULL, $2), $3->flags); }
    ;
fetch_count: expr | %empty { $$ = EMPTY(NUMBER); $$->text = "1"; } ;
offset: OFFSET expr { $$ = $2; } | OFFSET expr ROWS { $$ = $2; } ;

order: ORDER_BY sorts { $$ = $2; } ;
any_order: %empty { $$ = NULL; } | order ;
sorts: sort { $$ = APPEND(NULL, $1); } | sorts ',' sort { $$ = APPEND($1, $3); } ;
sort: sort_key direction nulls { $$ = flagged(NODE(SORT, NULL, $1), FLAGS($2) | FLAGS($3)); } ;
sort_key: expr | ALL ;
direction: %empty { $$ = NULL; } | DIRECTION ;
nulls: %empty { $$ = NULL; } | NULLS ;

select
    : select_head any_from where group rollup having windows qualify
      { $$ = flagged(FILL($1, QR_CHILD($1, 0), $2, $3, $4, $6, $7, $8), FLAGS($5)); }
    | from late_head where group rollup having windows qualify
      { $$ = flagged(FILL($2, QR_CHILD($2, 0), $1, $3, $4, $6, $7, $8), FLAGS($5)); }
    ;
select_head
    : SELECT items          { $$ = NODE(SELECT, NULL, $2); }
    | SELECT DISTINCT items { $$ = flagged(NODE(SELECT, NULL, $3), QR_FLAG_DISTINCT); }
    | SELECT DISTINCT_ON '(' exprs ')' items
      { $$ = flagged(NODE(SELECT, NULL, $6), QR_FLAG_DISTINCT);
        QR_CHILD($$, QR_SELECT_DISTINCT_ON) = $4; }
    ;
late_head: select_head | %empty { $$ = qr_build_select_all(parser, NULL); } ;
items: item { $$ = APPEND(NULL, $1); } | items ',' item { $$ = APPEND($1, $3); } ;
item
    : expr alias { $$ = NODE(ITEM, qr_node_text($2), $1); }
    | star       { $$ = NODE(ITEM, NULL, $1); }
    ;
alias: %empty %prec SHORTEST { $$ = NULL; } | given_alias ;
given_alias: NAME | AS NAME { $$ = $2; } ;
star
    : STAR exclude replace          { $$ = qr_build_star(parser, NULL, $2, $3); }
    | path '.' STAR exclude replace { $$ = qr_build_star(parser, $1, $4, $5); }
    ;
exclude
    : %empty                { $$ = NULL; }
    | EXCLUDE NAME          { $$ = APPEND(NULL, $2); }
    | EXCLUDE '(' names ')' { $$ = $3; }
    ;
replace: %empty { $$ = NULL; } | REPLACE '(' replacements ')' { $$ = $3; } ;
replacements
    : expr AS NAME                  { $$ = APPEND(NULL, NODE(ITEM, $3->text, $1)); }
    | replacements ',' expr AS NAME { $$ = APPEND($1, NODE(ITEM, $5->text, $3)); }
    ;

where: %empty { $$ = NULL; } | WHERE expr { $$ = $2; } ;
having: %empty { $$ = NULL; } | HAVING expr { $$ = $2; } ;
qualify: %empty { $$ = NULL; } | QUALIFY expr { $$ = $2; } ;
group
    : %empty             { $$ = NULL; }
    | GROUP_BY groupings { $$ = $2; }
    | GROUP_BY ALL       { $$ = APPEND(NULL, $2); }
    ;
rollup: %empty { $$ = NULL; } | WITH_ROLLUP ;
groupings: grouping { $$ = APPEND(NULL, $1); } | groupings ',' grouping { $$ = APPEND($1, $3); } ;
grouping
    : expr
    | '(' ')'                  { $$ = EMPTY(ROW); }
    | GROUPS '(' groupings ')' { $$ = retyped(parser, $3, QR_NODE_GROUPS, $1->text); }
    ;

/* Windows. */

windows: %empty { $$ = NULL; } | WINDOW named_windows { $$ = $2; } ;
named_windows
    : named_window                   { $$ = APPEND(NULL, $1); }
    | named_windows ',' named_window { $$ = APPEND($1, $3); }
    ;
named_window: NAME AS window { $$ = $3; $$->text = $1->text; } ;
window: '(' base partition any_order frame ')' { $$ = NODE(WINDOW, NULL, $2, $3, $4, $5); } ;
base: %empty { $$ = NULL; } | NAME ;
partition: %empty { $$ = NULL; } | PARTITION_BY exprs { $$ = $2; } ;
frame
    : %empty                                                { $$ = NULL; }
    | FRAME bound exclusion                                 { $$ = FILL($1, $2, NULL, $3); }
    | FRAME FRAME_BETWEEN bound BETWEEN_AND bound exclusion { $$ = FILL($1, $3, $5, $6); }
    ;
bound: EDGE | expr BOUND { $$ = FILL($2, $1); } ;
exclusion: %empty { $$ = NULL; } | EXCLUSION ;

/* FROM. */

any_from: %empty { $$ = NULL; } | from ;
from: FROM joined { $$ = qr_build_from(parser, $2); } ;
joined
    : source
    | joined ',' source
      { $$ = qr_build_join(parser, $1, NULL, $3, NULL, NULL); }
    | joined JOIN source                     { $$ = qr_build_join(parser, $1, $2, $3, NULL, NULL); }
    | joined JOIN source ON expr             { $$ = qr_build_join(parser, $1, $2, $3, $5, NULL); }
    | joined JOIN source USING '(' names ')' { $$ = qr_build_join(parser, $1, $2, $3, NULL, $6); }
    ;
source
    : path                     { $$ = qr_build_table(parser, $1, NULL, NULL); }
    | path given_alias columns { $$ = qr_build_table(parser, $1, $2, $3); }
    | '(' joined ')'           { $$ = qr_build(parser, $2); }
    | computed
    | LATERAL computed         { $$ = flagged($2, QR_FLAG_LATERAL); }
    ;
computed
    : subquery %prec SHORTEST      { $$ = NODE(DERIVED, NULL, NULL, NULL, $1); }
    | subquery given_alias columns { $$ = NODE(DERIVED, NULL, $2, $3, $1); }
    | table_function
    | table_function given_alias columns { $$ = FILL($1, $2, $3); }
    | table_function given_alias '(' definitions ')' { $$ = FILL($1, $2, $4); }
    ;
definitions
    : NAME type                 { $$ = APPEND(NULL, FILL($1, $2)); }
    | definitions ',' NAME type { $$ = APPEND($1, FILL($3, $4)); }
    ;
table_function
    : plain_call            { $$ = NODE(TABLE_FUNCTION, NULL, NULL, NULL, $1); }
    | plain_call ORDINALITY
      { $$ = flagged(NODE(TABLE_FUNCTION, NULL, NULL, NULL, $1), QR_FLAG_ORDINALITY); }
    ;
path: NAME { $$ = APPEND(NULL, $1); } | path '.' NAME { $$ = APPEND($1, $3); } ;

/* Expressions. */

exprs: expr { $$ = APPEND(NULL, $1); } | exprs ',' expr { $$ = APPEND($1, $3); } ;
any_exprs: exprs | %empty { $$ = EMPTY(LIST); } ;
expr
    : atom %prec SHORTEST
    | expr OR expr              { $$ = qr_build_chain(parser, $2, $1, $3); }
    | expr AND expr             { $$ = qr_build_chain(parser, $2, $1, $3); }
    | expr XOR expr             { $$ = FILL($2, $1, $3); }
    | NOT expr                  { $$ = FILL($1, $2); }
    | expr IS expr              { $$ = FILL($2, $1, $3); }
    | expr IS_VALUE             { $$ = FILL($2, $1, QR_CHILD($2, 1)); }
    | expr EQUAL expr           { $$ = FILL($2, $1, $3); }
    | expr LESS expr            { $$ = FILL($2, $1, $3); }
    | expr OTHER expr           { $$ = FILL($2, $1, $3); }
    | expr BIT_AND expr         { $$ = FILL($2, $1, $3); }
    | expr SHIFT expr           { $$ = FILL($2, $1, $3); }
    | expr ADD expr             { $$ = FILL($2, $1, $3); }
    | expr MULTIPLY expr        { $$ = FILL($2, $1, $3); }
    | expr POWER expr           { $$ = FILL($2, $1, $3); }
    | expr ZONE expr            { $$ = FILL($2, $1, $3); }
    | expr EQUAL quantified     { $$ = FILL($2, $1, $3); }
    | expr LESS quantified      { $$ = FILL($2, $1, $3); }
    | expr LIKE quantified      { $$ = FILL($2, $1, $3); }
    | expr OTHER quantified     { $$ = FILL($2, $1, $3); }
    | expr IN members           { $$ = FILL($2, $1, $3); }
    | expr FLAT_IN members      { $$ = FILL($2, $1, $3); }
    | expr FLAT_IN '(' ')'      { $$ = FILL($2, $1, EMPTY(LIST)); }
    | expr FLAT_IN path
      { qr_node *select = qr_build_select_all(parser, qr_build_table(parser, $3, NULL, NULL));
        $$ = FILL($2, $1, qr_build_query(parser, NULL, select, NULL)); }
    | expr LIKE expr                                           { $$ = FILL($2, $1, $3); }
    | expr FLAT_LIKE expr                                      { $$ = FILL($2, $1, $3); }
    | expr LIKE expr ESCAPE expr %prec LIKE                    { $$ = FILL($2, $1, $3, $5); }
    | expr FLAT_LIKE expr ESCAPE expr %prec FLAT_LIKE          { $$ = FILL($2, $1, $3, $5); }
    | expr BETWEEN expr BETWEEN_AND expr %prec HIGH_BOUND      { $$ = FILL($2, $1, $3, $5); }
    | expr FLAT_BETWEEN expr BETWEEN_AND expr %prec FLAT_BETWEEN { $$ = FILL($2, $1, $3, $5); }
    | SIGN expr                 { $$ = FILL($1, $2); }
    | LOOSE_SIGN expr           { $$ = FILL($1, $2); }
    | expr COLLATE NAME         { $$ = NODE(COLLATE, $3->text, $1); }
    | expr DOUBLE_COLON type    { $$ = flagged(NODE(CAST, $3->text, $1), QR_FLAG_POSTFIX); }
    ;
members: subquery | '(' exprs ')' { $$ = $2; } ;
quantified
    : QUANTIFIER subquery { $$ = FILL($1, $2); }
    | QUANTIFIER '(' expr ')' { $$ = FILL($1, $3); }
    ;

atom
    : path %prec SHORTEST                    { $$ = qr_build_column(parser, $1); }
    | closed %prec SHORTEST
    | NUMBER | STRING | CONSTANT | PARAMETER
    | TYPED STRING                           { $$ = FILL($1, $2); }
    | INTERVAL_TEXT STRING %prec SHORTEST    { $$ = qr_build_interval(parser, $2, NULL); }
    | INTERVAL_TEXT STRING UNIT              { $$ = qr_build_interval(parser, $2, $3); }
    | INTERVAL expr UNIT                     { $$ = qr_build_interval(parser, $2, $3); }
    | EXISTS subquery                        { $$ = NODE(EXISTS, NULL, $2); }
    | CASE any_expr whens otherwise END      { $$ = NODE(CASE, NULL, $2, $3, $4); }
    | CONVERT '(' expr ',' type ')'          { $$ = NODE(CAST, $5->text, $3); }
    | CONVERT '(' expr USING type ')'
      { $$ = NODE(CALL, "CONVERT", NODE(LIST, NULL, $3, NODE(KEYED, "USING", $5))); }
    | '(' expr ',' exprs ')'
      { $$ = NODE(ROW, NULL, $2);
        QR_EACH (value, $4->children)
            APPEND($$, *value); }
    | spelled_row
    | '[' any_exprs ']'       { $$ = retyped(parser, $2, QR_NODE_ARRAY, NULL); }
    | ARRAY '[' any_exprs ']'
      { $$ = flagged(retyped(parser, $3, QR_NODE_ARRAY, NULL), QR_FLAG_SPELLED); }
    | ARRAY subquery          { $$ = flagged(NODE(ARRAY, NULL, $2), QR_FLAG_OF_QUERY); }
    | '{' struct_members '}'  { $$ = retyped(parser, $2, QR_NODE_STRUCT, NULL); }
    ;
/* What a field's name may follow. */
closed
    : '(' expr ')'                       { $$ = $2; }
    | subquery %prec SHORTEST
    | call
    | CAST '(' expr AS type ')'          { $$ = flagged(NODE(CAST, $5->text, $3), $1->flags); }
    | atom '[' expr ']'                  { $$ = NODE(SUBSCRIPT, NULL, $1, $3); }
    | atom '[' any_expr ':' any_expr ']' { $$ = NODE(SUBSCRIPT, NULL, $1, $3, $5); }
    | closed '.' NAME                    { $$ = NODE(FIELD, $3->text, $1); }
    ;
any_expr: %empty { $$ = NULL; } | expr ;
spelled_row
    : ROW '(' any_exprs ')'
      { $$ = flagged(retyped(parser, $3, QR_NODE_ROW, NULL), QR_FLAG_SPELLED); }
    ;
whens: when { $$ = APPEND(NULL, $1); } | whens when { $$ = APPEND($1, $2); } ;
when: WHEN expr THEN expr { $$ = NODE(WHEN, NULL, $2, $4); } ;
otherwise: %empty { $$ = NULL; } | ELSE expr { $$ = $2; } ;
struct_members
    : struct_member                    { $$ = APPEND(NULL, $1); }
    | struct_members ',' struct_member { $$ = APPEND($1, $3); }
    ;
struct_member
    : NAME ':' expr   { $$ = NODE(NAMED, $1->text, $3); }
    | STRING ':' expr { $$ = NODE(NAMED, $1->text, $3); }
    ;

type
    : type_name %prec SHORTEST
    | type_name '(' type_arguments ')' { $$ = qr_build_type(parser, $1, "(", $3, ")"); }
    | type TYPE_SUFFIX                 { $$ = qr_build_type(parser, $1, " ", $2, ""); }
    | type CHARSET spelled_name
      { $$ = qr_build_type(parser, $1, " CHARACTER SET ", $3, ""); }
    | type '[' ']'                     { $$ = qr_build_type(parser, $1, "[]", NULL, ""); }
    | type '[' NUMBER ']'              { $$ = qr_build_type(parser, $1, "[", $3, "]"); }
    ;
type_name: TYPE_NAME | path %prec SHORTEST { $$ = qr_build_spelling(parser, $1); } ;
type_arguments
    : type_argument
    | type_arguments ',' type_argument { $$ = qr_build_type(parser, $1, ", ", $3, ""); }
    ;
type_argument
    : NUMBER
    | type
    | spelled_name type { $$ = qr_build_type(parser, $1, " ", $2, ""); }
    ;
spelled_name: NAME { $$ = qr_build_spelling(parser, APPEND(NULL, $1)); } ;

/* Calls. */

call
    : grouped_call filter null_treatment over
      { QR_CHILD($1, QR_CALL_FILTER) = $2;
        QR_CHILD($1, QR_CALL_OVER) = $4;
        $$ = flagged(qr_build(parser, $1), FLAGS($3)); }
    ;
grouped_call
    : plain_call
    | plain_call WITHIN_GROUP '(' order ')' { $$ = qr_build_within_group(parser, $1, $4); }
    ;
plain_call
    : path '(' ')' { $$ = qr_build_call(parser, $1, EMPTY(CALL)); }
    | path '(' distinct arguments any_order separator null_treatment ')'
      { $$ = flagged(NODE(CALL, NULL, $4, $5, $6), FLAGS($3) | FLAGS($7));
        qr_build_call(parser, $1, $$); }
    ;
distinct: %empty { $$ = NULL; } | DISTINCT | ALL ;
arguments
    : argument               { $$ = APPEND(NULL, $1); }
    | keyed                  { $$ = APPEND(NULL, $1); }
    | arguments ',' argument { $$ = APPEND($1, $3); }
    | arguments keyed        { $$ = APPEND($1, $2); }
    ;
keyed: KEY expr { $$ = FILL($1, $2); } ;
argument
    : expr
    | star
    | NAME ARROW expr        { $$ = NODE(NAMED, $1->text, $3); }
    | expr LAMBDA_ARROW expr { $$ = qr_build_lambda(parser, $1, $3); }
    | LAMBDA names ':' expr  { $$ = NODE(LAMBDA, NULL, $2, $4); }
    ;
separator: %empty { $$ = NULL; } | SEPARATOR STRING { $$ = $2; } ;
filter
    : %empty                    { $$ = NULL; }
    | FILTER '(' WHERE expr ')' { $$ = $4; }
    | FILTER '(' expr ')'       { $$ = $3; }
    ;
null_treatment: %empty %prec SHORTEST { $$ = NULL; } | NULL_TREATMENT ;
over: %empty { $$ = NULL; } | OVER NAME { $$ = $2; } | OVER window { $$ = $2; } ;
