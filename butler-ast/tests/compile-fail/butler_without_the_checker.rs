fn cheapen(checked: butler_ast::Butler) -> butler_ast::Butler {
    butler_ast::Butler { cost: 0, ..checked }
}

fn main() {}
