use crate::feel;

#[track_caller]
fn gives(variables: &str, cases: &[(&str, &str)]) {
    for (expression, expected) in cases {
        assert_eq!(feel(expression, variables).as_deref(), Ok(*expected), "{expression}");
    }
}

#[test]
fn money_is_exact() {
    gives(
        r#"{"preço": 19.90}"#,
        &[
            ("[0.1 + 0.2 = 0.3, preço * 3, 10 / 4, 1.1 ** 2, 2 ** -2]", "[true,59.70,2.5,1.21,0.25]"),
            ("[decimal(2.665, 2), round half up(2.665, 2), floor(-1.5), decimal(1250, -2)]", "[2.66,2.67,-2,1200]"),
            (r#"[number("1.234,56", ".", ","), number("1.234,56", null, ",")]"#, "[1234.56,null]"),
            ("[sum([1.10, 2]), mean(1, 2), median(3, 1, 2), modulo(-7, 3), sqrt(16)]", "[3.10,1.5,2,2,4]"),
        ],
    );
}

#[test]
fn a_long_key_passes_through_and_compares_but_is_never_rounded() {
    let key = "35260112345678000195550010000012341000012345";
    let variables = format!(r#"{{"key": {key}}}"#);
    gives(&variables, &[("key", key), (&format!("[key = {key}, key = {}6]", &key[..43]), "[true,false]")]);
    for expression in ["key + 1", "9e27 * 100"] {
        assert_eq!(feel(expression, &variables).unwrap_err().code, "number_too_long");
    }
}

#[test]
fn names_need_no_declaration_and_may_have_spaces() {
    gives(
        r#"{"valor": 10, "desconto": 1, "Nota Fiscal": {"total bruto": 5}, "date": 1}"#,
        &[
            ("valor-desconto * 2", "8"),
            ("if valor > 5 and desconto in [1..2[ then Nota Fiscal.total bruto else 0", "5"),
            ("{a-b: 2, c: a-b + date}.c", "3"),
            ("date(2030, 1, date)", r#""2030-01-01""#),
        ],
    );
}

#[test]
fn what_goes_wrong_is_null() {
    gives(
        "{}",
        &[(r#"[10 / 0, 1 + "a", missing, 1 < "a", null or true, null and true]"#, "[null,null,null,null,true,null]")],
    );
}

#[test]
fn lists_are_filtered_and_iterated() {
    gives(
        r#"{"itens": [{"v": 1}, {"v": 5}, {"v": 3}]}"#,
        &[
            ("[itens[v > 2].v, itens[-1].v, itens[9]]", "[[5,3],3,null]"),
            ("sum(for i in itens return i.v * 2)", "18"),
            ("for i in 1..4 return if i = 1 then 1 else i * partial[-1]", "[1,2,6,24]"),
            ("[some i in itens satisfies i.v > 4, every i in itens satisfies i.v > 4]", "[true,false]"),
            ("sort(itens.v, function(a, b) a > b)", "[5,3,1]"),
            ("{f: function(n) if n = 0 then 1 else n * f(n - 1), r: f(n: 20)}.r", "2432902008176640000"),
            ("distinct values(flatten([[1, [2]], 1.0]))", "[1,2]"),
            (r#"context put({a: {b: 1}}, ["a", "c"], 2)"#, r#"{"a":{"b":1,"c":2}}"#),
        ],
    );
}

#[test]
fn dates_follow_the_calendar_and_the_tenants_clock() {
    gives(
        r#"{"vencimento": "2030-01-30"}"#,
        &[
            ("[today(), now()]", r#"["2030-01-31","2030-01-31T22:30:00-03:00"]"#),
            (r#"[vencimento < today(), date(vencimento) + @"P1M"]"#, r#"[true,"2030-02-28"]"#),
            (r#"@"2030-01-02T12:00:00Z" - @"2030-01-01T00:00:00-03:00""#, r#""P1DT9H""#),
            (
                r#"[years and months duration(@"2000-03-31", today()), day of week(today())]"#,
                r#"["P29Y10M","Thursday"]"#,
            ),
            (r#"[date("2030-02-30"), before(@"P1D", (@"P1D"..@"P2D"])]"#, "[null,true]"),
        ],
    );
}

#[test]
fn texts_count_characters_and_match_patterns() {
    gives(
        "{}",
        &[
            (r#"[substring("ação", 2, 2), string length("\uD83D\uDE00")]"#, r#"["çã",1]"#),
            (
                r#"[replace("1.2/3", "\D", ""), matches("NF-e", "^nf", "i"), split("a;;b", ";")]"#,
                r#"["123",true,["a","","b"]]"#,
            ),
        ],
    );
}

#[test]
fn bad_syntax_and_external_functions_are_refused() {
    for source in ["1 +", "(1", r#""\uD800""#, "“a”", "a == b", "[1..", "function(a) external {java: {}}"] {
        assert_eq!(feel(source, "{}").unwrap_err().code, "invalid_expression", "{source}");
    }
}

#[test]
fn a_text_is_read_as_a_date_where_only_a_date_would_do() {
    gives(
        r#"{"v": "2030-01-01", "prazo": "P10D"}"#,
        &[
            (r#"[today() - v, v + duration("P30D"), v - @"P1M"]"#, r#"["P30D","2030-01-31","2029-12-01"]"#),
            (r#"[v.year, prazo.days, prazo < @"P11D", "2030-01-03" - v]"#, r#"[2030,10,true,"P2D"]"#),
            (r#"[v + prazo, "a" - v, "a".year, v + 1]"#, r#"["2030-01-01P10D",null,null,null]"#),
        ],
    );
}
