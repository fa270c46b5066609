<?php

namespace Shop;

require __DIR__ . '/spin.php';

const BRIEFLY = 30;

trait Audited
{
    public function audit()
    {
        spin(BRIEFLY);
    }
}

class Basket
{
    public function inherited()
    {
        spin(BRIEFLY);
    }
}

class Cart extends Basket
{
    use Audited;

    public function __construct()
    {
        spin(BRIEFLY);
    }

    public function __call($name, $arguments)
    {
        spin(BRIEFLY);
    }

    public static function load()
    {
        spin(BRIEFLY);
    }

    public function total()
    {
        spin(BRIEFLY); // in total
        (fn() => spin(BRIEFLY))();
    }
}

function checkout()
{
    spin(BRIEFLY);
}

$cart = new Cart();
$cart->total();
$cart->audit();
$cart->inherited();
$cart->missing();
Cart::load();
checkout(...)();
(new class {
    public function run()
    {
        spin(BRIEFLY);
    }
})->run();
eval('spin(Shop\BRIEFLY);');
