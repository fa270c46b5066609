<?php

require 'Twig/autoload.php';

function invoice($number)
{
    $template = '{% for item in items|sort %}<li>{{ item|number_format(2) }}</li>{% endfor %}';
    $twig = new Twig\Environment(new Twig\Loader\ArrayLoader(['invoice' => $template]));
    $items = array_map(fn($line) => $line * $number % 1009 / 4, range(1, 2000));
    return $twig->render('invoice', ['items' => $items]);
}

echo invoice((int) $_GET['number']);
